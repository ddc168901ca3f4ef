<?php
namespace App\Controller;

use App\Entity\Order;
use Doctrine\ORM\EntityManagerInterface;
use Symfony\Bundle\FrameworkBundle\Controller\AbstractController;
use Symfony\Component\HttpFoundation\Response;
use Symfony\Component\Routing\Annotation\Route;

class OrderController extends AbstractController
{
    public function __construct(private EntityManagerInterface $entities)
    {
    }

    #[Route('/')]
    public function home(): Response
    {
        return new Response('Shop');
    }

    #[Route('/orders/{id}', name: 'order')]
    public function show(int $id): Response
    {
        $order = $this->entities->find(Order::class, $id); // find
        if (!$order) {
            throw $this->createNotFoundException("There is no order $id."); // missing
        }
        return $this->render('order.html.twig', ['order' => $order]); // render
    }

    #[Route('/orders/{id}/ship', methods: ['POST'])]
    public function ship(int $id): Response
    {
        $this->denyAccessUnlessGranted('ROLE_ADMIN'); // deny
        $this->entities->find(Order::class, $id)->setStatus('shipped');
        $this->entities->flush(); // flush
        return $this->redirectToRoute('order', ['id' => $id]); // redirect
    }
}
